title: The topics of ten of BANKING77's intents, with boilerplate
question: Do footers, signatures or a long notice change the topics that are found?
answer: No, they are cut out and the topics are those of the clean texts, but footers and the
  notice cost much if they are kept.
task: clustering
metric: accuracy
protocol: {runs: 3}
dataset:
  corpus: banking77
  part: test
  classes:  # every eighth
    - activate_my_card
    - cancel_transfer
    - card_payment_not_recognised
    - country_support
    - exchange_rate
    - getting_virtual_card
    - pending_transfer
    - top_up_by_bank_transfer_charge
    - transfer_fee_charged
    - virtual_card_not_working
methods:
  chisim-okm: {algorithm: chisim_okm, depth: 1}
  keep-boilerplate: {algorithm: chisim_okm, depth: 1, keep_boilerplate: yes}
grid:
  dataset.boilerplate: [none, footers, signatures, notice]
