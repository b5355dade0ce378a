name: United States presidential election, 2016
date: 2016-11-08
timezone: America/New_York
country: US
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
# The presidential election before it, matched by party.
prior: us2012
# Electoral votes. Maine and Nebraska, which can split theirs, are taken whole.
regions: {
  AL: {seats: 9}, AK: {seats: 3}, AZ: {seats: 11}, AR: {seats: 6}, CA: {seats: 55}, CO: {seats: 9},
  CT: {seats: 7}, DE: {seats: 3}, DC: {seats: 3}, FL: {seats: 29}, GA: {seats: 16}, HI: {seats: 4},
  ID: {seats: 4}, IL: {seats: 20}, IN: {seats: 11}, IA: {seats: 6}, KS: {seats: 6}, KY: {seats: 8},
  LA: {seats: 8}, ME: {seats: 4}, MD: {seats: 10}, MA: {seats: 11}, MI: {seats: 16}, MN: {seats: 10},
  MS: {seats: 6}, MO: {seats: 10}, MT: {seats: 3}, NE: {seats: 5}, NV: {seats: 6}, NH: {seats: 4},
  NJ: {seats: 14}, NM: {seats: 5}, NY: {seats: 29}, NC: {seats: 15}, ND: {seats: 3}, OH: {seats: 18},
  OK: {seats: 7}, OR: {seats: 7}, PA: {seats: 20}, RI: {seats: 4}, SC: {seats: 9}, SD: {seats: 3},
  TN: {seats: 11}, TX: {seats: 38}, UT: {seats: 6}, VT: {seats: 3}, VA: {seats: 13}, WA: {seats: 12},
  WV: {seats: 5}, WI: {seats: 10}, WY: {seats: 3},
}
