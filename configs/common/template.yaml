# Run this with `chisim run THIS_FILE`. Values shown are the defaults.
# task: classification          # or clustering; multilabel if documents have several labels

dataset:
  # CSV, JSON, xlsx, or a folder with one subfolder per class; relative to this file.
  path: ../../data/example.csv
  # text_column: body           # needed only if the column's name isn't obvious
  # label_column: topic
  # label_separator: ";"        # for several labels in one cell
  # test_path: test.csv         # test on this file, and not on a random share; or split_column
  # classes: [spam, ham]        # keep only the documents of these classes
  # per_class: 400              # draw this many of each class for each run; or fraction: 0.2

preprocessing:
  stopwords: english            # or another language, none, or a file of words
  stemming: porter              # or none, or a language such as french
  # For clustering, delete these two lines: its defaults are tfidf and no selection.
  weighting: binary             # or count, or tfidf
  select: {by: info_gain, top: 1000}

protocol: {runs: 10, seed: 0, test_fraction: 0.5}

methods:                        # each has a name of your choice; `chisim methods` lists algorithms
  chisim-nc: {algorithm: chisim, decision: nearest_class}
  cosine-knn: {algorithm: cosine_knn}
  svm: {algorithm: svm}
  chisim-svm: {algorithm: chisim_svm}
  chisim-text: {algorithm: chisim_text}
  # A class or function that gives a scikit-learn estimator. Naming one runs its module's code.
  # logistic: {algorithm: sklearn.linear_model.LogisticRegression, tune: {C: [1, 10]}}

# A grid runs every combination of its values, and gives a table and a curve:
# grid:
#   preprocessing.select.top: [250, 1000, 4000]
