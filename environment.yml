# The site's build tools, which ./dev installs when the machine has none.
channels:
  - conda-forge
dependencies:
  - trunk=0.21.14
  - binaryen=121
