name: Philippine presidential election, 2022
date: 2022-05-09
timezone: Asia/Manila
country: PH
candidates:
  Marcos:
    party: Partido Federal ng Pilipinas
    aliases: [marcos, bongbong, bongbong marcos, bbm, marcos jr, marcoses, bbm sara]
  Robredo:
    aliases: [robredo, leni, leni robredo]
  Pacquiao:
    party: PROMDI
    aliases: [pacquiao, manny pacquiao, pacman]
  Moreno:
    party: Aksyon Demokratiko
    aliases: [moreno, isko, isko moreno, domagoso, yorme]
  Lacson:
    aliases: [lacson, ping lacson, "@iampinglacson"]
# The official canvass.
results:
  Marcos: 31629783
  Robredo: 15035773
  Pacquiao: 3663113
  Moreno: 1933909
  Lacson: 892375
  Other: 660531
# No prior: none of the five ran for president in 2016. Marcos and Robredo ran for vice president that year, but
# that contest has no number for the other three.
