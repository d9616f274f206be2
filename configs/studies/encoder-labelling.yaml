title: What labels teach, by how their documents are drawn
question: With the encoder, do chosen labels teach more than random ones on short texts?
answer: Yes with many classes or a rare one, but with a few common classes the gain is small or gone by
  300 labels.
extends: ../common/drawing.yaml
metric: macro_f1
