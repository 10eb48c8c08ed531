"""Hardware, checkpoints and pretrained backbones."""
