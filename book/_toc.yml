format: jb-book
root: index
parts:
  - caption: In brief
    chapters:
      - file: findings
      - file: evaluation
      - file: checklist
      - file: contents
  - caption: Papers
    chapters:
      - file: batik
      - file: retina
      - file: brain
      - file: stego
  - caption: Your turn
    chapters:
      - file: own
      - file: try
      - file: labs
        sections:
          - glob: labs/*
  - caption: Manual
    chapters:
      - file: install
      - file: rerun
      - file: parameters
      - file: experiments
      - file: api
      - file: sweep
      - file: data
      - file: images
      - file: audit
      - file: models
      - file: score
      - file: hide
      - file: speed
      - file: publish
      - file: develop
      - file: fifth-paper
      - file: references
