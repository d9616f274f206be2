title: A few class names, and one class for the rest
question: Does it help to treat the class for everything else as the rest, and not as a subject?
answer: Yes, on average, and most where the named classes are a small part of the archive.
metric: macro_f1
protocol: {train_per_class: 0, runs: 1}
methods:
  the-rest:
    algorithm: chisim_text
    classes: &classes
      acq: mergers, acquisitions
      crude: crude oil
      interest: interest rates
      ship: shipping
      trade: ""
      health: ""
      politics: ""
      sports: ""
      travel: ""
      anger: ""
      sadness: ""
      activate_my_card: ""
      card_payment_fee_charged: ""
      edit_personal_details: ""
      pending_card_payment: ""
      top_up_limits: ""
      miscellaneous: "*"
  as-a-subject: {algorithm: chisim_text, classes: {<<: *classes, miscellaneous: other}}
grid:
  dataset:
    2 of R8:
      corpus: reuters-r52
      keep_repeats: yes
      classes: &r8 [acq, crude, earn, grain, interest, money-fx, ship, trade]
      merge: {crude: [crude], trade: [trade], miscellaneous: ["*"]}
    3 of R8:
      corpus: reuters-r52
      keep_repeats: yes
      classes: *r8
      merge: {acq: [acq], interest: [interest], ship: [ship], miscellaneous: ["*"]}
    2 of SIB-200:
      corpus: sib200-eng
      keep_repeats: yes
      merge: {health: [health], sports: [sports], miscellaneous: ["*"]}
    4 of SIB-200:
      corpus: sib200-eng
      keep_repeats: yes
      merge:
        {health: [health], politics: [politics], sports: [sports], travel: [travel], miscellaneous: ["*"]}
    2 of the emotions:
      corpus: emotions
      keep_repeats: yes
      merge: {anger: [anger], sadness: [sadness], miscellaneous: ["*"]}
    5 of BANKING77:  # every fifteenth intent, in alphabetical order
      corpus: banking77
      keep_repeats: yes
      merge:
        activate_my_card: [activate_my_card]
        card_payment_fee_charged: [card_payment_fee_charged]
        edit_personal_details: [edit_personal_details]
        pending_card_payment: [pending_card_payment]
        top_up_limits: [top_up_limits]
        miscellaneous: ["*"]
