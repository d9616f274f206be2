# The same sentences in nine languages. One of them, Swahili, is unknown to the encoders.
grid:
  dataset:
    eng: {corpus: sib200-eng, keep_repeats: yes}
    deu: {corpus: sib200-deu, keep_repeats: yes}
    spa: {corpus: sib200-spa, keep_repeats: yes}
    rus: {corpus: sib200-rus, keep_repeats: yes}
    arb: {corpus: sib200-arb, keep_repeats: yes}
    hin: {corpus: sib200-hin, keep_repeats: yes}
    zho: {corpus: sib200-zho, keep_repeats: yes}
    tha: {corpus: sib200-tha, keep_repeats: yes}
    swh: {corpus: sib200-swh, keep_repeats: yes}
