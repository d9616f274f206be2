title: What a label is worth for counting, by how its document is drawn
question: Which way of drawing the documents to label gives the narrowest intervals of the shares?
answer: Drawing all at random is worth several times as much as choosing, and unequal chances add
  much to that only for a rare class, or for many classes with many labels.
extends: ../common/drawing.yaml
metric: label_worth
