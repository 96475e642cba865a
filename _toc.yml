format: jb-book
root: book/index
parts:
  - caption: Distances and votes
    chapters:
      - file: notebooks/shootout
        sections:
          - file: book/explore_grid
      - file: notebooks/thresholds
      - file: notebooks/exponents
        sections:
          - file: book/explore_distance
      - file: notebooks/weightings
      - file: notebooks/does_it_hold_up
  - caption: Smoothed affinities
    chapters:
      - file: notebooks/what_gamma_does
      - file: notebooks/mnist_map
        sections:
          - file: book/explore_map
      - file: notebooks/keeps_and_loses
      - file: notebooks/gamma_or_perplexity
  - caption: Use them
    chapters:
      - file: notebooks/best_knn
      - file: notebooks/better_map
      - file: notebooks/your_table
      - file: notebooks/your_map
  - caption: Reference
    chapters:
      - file: book/verdicts
      - file: notebooks/how_we_tested
      - file: book/api
      - file: book/rerunning
      - file: notebooks/speed
      - file: CHANGELOG
      - file: book/bibliography
