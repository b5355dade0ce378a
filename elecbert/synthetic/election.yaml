# Fictional, like everyone in it.
name: Veldmark presidential election (fictional)
date: 2031-05-11
candidates:
  Okafor:
    party: Harbour Party
    aliases: [okafor, "@MiraOkafor"]
  Lindqvist:
    party: Upland Union
    aliases: [lindqvist, "@TLindqvist"]
results:
  Okafor: 1284310
  Lindqvist: 1102775
  Other: 61402
