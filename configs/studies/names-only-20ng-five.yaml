title: 20 Newsgroups in five classes, from the class names alone
extends: ../common/names-only.yaml
dataset:
  corpus: 20ng-bydate
  headers: Subject
  keep_repeats: yes
  merge:
    computer:
      [comp.graphics, comp.os.ms-windows.misc, comp.sys.ibm.pc.hardware, comp.sys.mac.hardware, comp.windows.x]
    politics: [talk.politics.guns, talk.politics.mideast, talk.politics.misc]
    religion: [alt.atheism, soc.religion.christian, talk.religion.misc]
    science: [sci.crypt, sci.electronics, sci.med, sci.space]
    sports: [rec.autos, rec.motorcycles, rec.sport.baseball, rec.sport.hockey]
  classes:  # all but misc.forsale
    [comp.graphics, comp.os.ms-windows.misc, comp.sys.ibm.pc.hardware, comp.sys.mac.hardware, comp.windows.x,
     talk.politics.guns, talk.politics.mideast, talk.politics.misc,
     alt.atheism, soc.religion.christian, talk.religion.misc,
     sci.crypt, sci.electronics, sci.med, sci.space,
     rec.autos, rec.motorcycles, rec.sport.baseball, rec.sport.hockey]
methods:
  names: {classes: &classes ../classes/20ng-five.txt}
  words-only: {classes: *classes}
  words-no-chisim: {classes: *classes}
  no-chisim: {classes: *classes}
  class-columns: {classes: *classes}
  nearest-name: {classes: *classes}
published:  # Wang, Mekala and Shang, NAACL 2021, on all 17,871 posts
  X-Class: 81.36
  LOTClass: 73.78
  BERT with all labels: 96.45
