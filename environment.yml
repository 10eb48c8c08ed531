name: secondlook
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  # Each torchvision needs one version of PyTorch, and conda-forge has none for 2.14.
  - pytorch-cpu=2.10.0
  - torchvision=0.25.0
  - safetensors
  - huggingface_hub=1.32.0
  - py-opencv=4.13.0=headless*
  - numpy=2.5.4
  - scipy=1.18.1
  - pandas=3.0.6
  - pillow=12.3.0
  - scikit-image=0.26.0
  - scikit-learn=1.9.1
  - matplotlib-base=3.11.2
  - seaborn=0.13.2
  - click=8.5.0
  - pydantic=2.14.1
  - pydicom=3.0.2
  - reedsolo=1.7.0
  - platformdirs=4.13.0
  - jupyter-book=1.0.4
  - sphinx-book-theme=1.2.0
  - papermill=2.7.0
  - ipykernel=7.4.0
  - jupyterlab=4.6.4
  - pytest=9.1.1
  - pytest-xdist
  - hatchling
  - pip
  - pip:
      - import-linter==2.18
      - spandrel==0.4.2
      - sphinx-mathjax-offline==0.0.2
      - timm==1.0.32
      - --editable .
