# By party, as in the ElecBERT paper. A party is also named by its ticket.
name: United States presidential election, 2020, by party
date: 2020-11-03
candidates:
  Democratic:
    party: Democratic
    aliases: [democrat, democrats, democratic party, dems, dnc, "@TheDemocrats", "#voteblue",
              biden, joe biden, "@JoeBiden", kamala harris, "@KamalaHarris", "#bidenharris"]
  Republican:
    party: Republican
    aliases: [republican, republicans, gop, rnc, "#votered", "#maga",
              trump, donald trump, "@realDonaldTrump", pence, "@Mike_Pence", "#trumppence"]
# Votes cast, summed over states, from the MIT Election Data and Science Lab.
results:
  Democratic: 81268908
  Republican: 74216146
  Other: 3043449
