name: secondlook
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  # Each torchvision needs one version of PyTorch, and conda-forge has none for a newer one.
  - pytorch-cpu=2.10.0
  - torchvision=0.25.0
  - numpy=2.5.5
  - scipy=1.18.1
  - pillow=12.3.0
  - pip
  - pip:
      - --editable .[lab,test]
