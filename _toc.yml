format: jb-book
root: notebooks/overview
parts:
  - caption: Before you start
    chapters:
      - file: book/notation
  - caption: I. Self-training, exactly
    numbered: true
    chapters:
      - file: notebooks/problem_setup
      - file: notebooks/gaussian_mixture
      - file: notebooks/main_theorem
      - file: notebooks/regularisation
      - file: notebooks/general_results
      - file: notebooks/upper_bound
      - file: notebooks/reusing_labels
      - file: notebooks/finite_m
      - file: notebooks/should_you_pseudo_label
      - file: notebooks/benchmark_data
  - caption: II. What unlabelled data can do
    numbered: true
    chapters:
      - file: notebooks/impossibility
      - file: notebooks/possibility
      - file: notebooks/no_assumptions
      - file: notebooks/weak_assumptions
      - file: notebooks/strong_assumptions
      - file: notebooks/transductive_bounds
      - file: notebooks/safe_learning
      - file: notebooks/discussion
      - file: notebooks/comparison
  - caption: Reference
    chapters:
      - file: book/ledger
      - file: book/figures
      - file: book/provenance
      - file: book/instructors
      - file: book/bibliography
  - caption: Manual
    chapters:
      - file: book/manual/building
      - file: book/manual/library
      - file: book/manual/learners
      - file: book/manual/training
      - file: book/manual/training-internals
      - file: book/manual/api
      - file: book/manual/performance
      - file: book/manual/chapters
      - file: book/manual/contributing
