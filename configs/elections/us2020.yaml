name: United States presidential election, 2020
date: 2020-11-03
candidates:
  Biden:
    party: Democratic
    aliases: [biden, joe biden, "@JoeBiden", "#bidenharris"]
  Trump:
    party: Republican
    aliases: [trump, donald trump, "@realDonaldTrump", "#trumppence"]
# Votes cast, summed over states, from the MIT Election Data and Science Lab.
results:
  Biden: 81268908
  Trump: 74216146
  Other: 3043449
