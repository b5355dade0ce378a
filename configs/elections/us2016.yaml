name: United States presidential election, 2016
date: 2016-11-08
candidates:
  Clinton:
    party: Democratic
    aliases: [clinton, hillary, hillary clinton, hrc, "@HillaryClinton"]
  Trump:
    party: Republican
    aliases: [trump, donald trump, "@realDonaldTrump", "#trumppence"]
# Votes cast, summed over states, from the MIT Election Data and Science Lab.
results:
  Clinton: 65853581
  Trump: 62985062
  Other: 7948544
