title: TweetEval's emotions, from class names and a few labels
question: Do class names help to tell the emotions of tweets?
answer: Yes, the names add to every number of labels, and most to the smallest.
dataset: {corpus: emotions, keep_repeats: yes}
protocol: {runs: 3}
methods:  # Calibration is left out, to save its time.
  names: {algorithm: chisim_text, calibration_folds: 0, classes: ../classes/emotions.txt}
  labels-only: {algorithm: chisim_text, calibration_folds: 0}
  tfidf-svm: {algorithm: tfidf_svm}
grid:
  protocol.train_per_class: [0, 1, 3, 10, 50]
