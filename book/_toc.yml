format: jb-book
root: index
parts:
  - caption: Papers
    chapters:
      - file: batik
      - file: retina
      - file: brain
      - file: stego
  - caption: Your turn
    chapters:
      - file: own
  - caption: Manual
    chapters:
      - file: install
      - file: rerun
      - file: data
      - file: images
      - file: audit
      - file: evaluation
      - file: speed
      - file: develop
      - file: references
