import pytest
from huggingface_hub import constants

from secondlook.studies import RECIPES, recipe_named

TINY = "test_resnet.r160_in1k"


@pytest.fixture(scope="module")
def tiny_networks(tmp_path_factory, random_weights):
    """A tiny random network as every backbone, and short training."""
    random_weights(TINY, hub := tmp_path_factory.mktemp("hub"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(constants, "HF_HUB_CACHE", str(hub))
        patch.setattr("secondlook.studies.batik.recipe.PHOTOS_IN_ALL", 1)
        patch.setattr("secondlook.training.heads.FEWEST_STEPS", 15)
        for recipe in map(recipe_named, RECIPES):
            patch.setattr(type(recipe), "backbones", len(recipe.backbones) * ((TINY, 64, (1,)),))
        for name, value in {"NETWORK": TINY, "SIZE": 64, "LAYERS": (2,)}.items():
            patch.setattr(f"secondlook.models.familiarity.{name}", value)
        yield
