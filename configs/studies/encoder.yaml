title: chisim-text with all-MiniLM-L6-v2 as one more view
methods:
  chisim-text: {algorithm: chisim_text}
  with-encoder: {algorithm: chisim_text, encoder: sentence-transformers/all-MiniLM-L6-v2}
grid:
  dataset: [r8, r52, ohsumed-single, 20ng]
