title: Other choices for KOKM with the word sequence kernel, on the stand-ins
question: Does any choice that the paper leaves open rescue the word sequence kernel?
answer: No, under each choice its F-measure is about that of putting all documents in one cluster.
task: clustering
methods:
  normalised: {algorithm: kokm, kernel: wsk}
  unnormalised: {algorithm: kokm, kernel: wsk, normalize: false}
  lengths-summed: {algorithm: kokm, kernel: wsk, sum_lengths: true}
  medoid-weight-1: {algorithm: kokm, kernel: wsk, medoid_exponent: 0}
  medoid-weight-L: {algorithm: kokm, kernel: wsk, medoid_exponent: 1}
grid:
  dataset: [reuters-overlap, ohsumed-overlap]
  preprocessing.stopwords: [english, none]
