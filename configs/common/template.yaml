# Run this with `chisim run THIS_FILE`. Values shown are the defaults.
task: classification            # or clustering, which scores overlapping groups against the labels

dataset:
  # CSV, TSV, JSON Lines, xlsx, or a folder with one subfolder per class; relative to this file.
  path: ../../data/example.csv
  # text_column: body           # needed only if the column's name isn't obvious
  # label_column: topic
  # label_separator: ";"        # for several labels in one cell
  # classes: [spam, ham]        # only these
  # per_class: 400              # sample so many for each run; or fraction: 0.2

preprocessing:
  stopwords: english            # none, or a file of words
  stemming: porter              # none, or a language such as french
  # For clustering, delete these two lines: its defaults are tfidf and no selection.
  weighting: binary             # count, tfidf
  select: {by: info_gain, top: 1000}

protocol: {runs: 10, seed: 0, test_fraction: 0.5}

methods:                        # an id of your choice, then what `chisim methods` lists
  chisim-nc: {algorithm: chisim, decision: nearest_class}
  cosine-knn: {algorithm: cosine_knn}
  svm: {algorithm: svm}
  chisim-svm: {algorithm: chisim_svm}
  # Any scikit-learn estimator class. Naming one imports it, which runs its code.
  # logistic: {algorithm: sklearn.linear_model.LogisticRegression, C: 10}

# Every combination of these values, as a table and a curve:
# grid:
#   preprocessing.select.top: [250, 1000, 4000]
