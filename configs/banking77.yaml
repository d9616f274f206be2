title: BANKING77
extends: common/text.yaml
dataset: {corpus: banking77, keep_repeats: yes}
methods:
  chisim-text: {encoder: null}  # studies/short-texts.yaml runs this method with the encoder
