name: United States presidential election, 2024
date: 2024-11-05
timezone: America/New_York
country: US
candidates:
  Harris:
    party: Democratic
    aliases: [harris, kamala, kamala harris, "@KamalaHarris", "#harriswalz"]
  Trump:
    party: Republican
    aliases: [trump, donald trump, "@realDonaldTrump", "#trumpvance"]
# Votes cast, summed over the states and DC, from FiveThirtyEight's table of results.
results:
  Harris: 75017648
  Trump: 77302593
  Other: 3114885
# The presidential election before it, matched by party.
prior: us2020
# Electoral votes. Maine and Nebraska, which can split theirs, are taken whole.
regions: {
  AL: {seats: 9}, AK: {seats: 3}, AZ: {seats: 11}, AR: {seats: 6}, CA: {seats: 54}, CO: {seats: 10},
  CT: {seats: 7}, DE: {seats: 3}, DC: {seats: 3}, FL: {seats: 30}, GA: {seats: 16}, HI: {seats: 4},
  ID: {seats: 4}, IL: {seats: 19}, IN: {seats: 11}, IA: {seats: 6}, KS: {seats: 6}, KY: {seats: 8},
  LA: {seats: 8}, ME: {seats: 4}, MD: {seats: 10}, MA: {seats: 11}, MI: {seats: 15}, MN: {seats: 10},
  MS: {seats: 6}, MO: {seats: 10}, MT: {seats: 4}, NE: {seats: 5}, NV: {seats: 6}, NH: {seats: 4},
  NJ: {seats: 14}, NM: {seats: 5}, NY: {seats: 28}, NC: {seats: 16}, ND: {seats: 3}, OH: {seats: 17},
  OK: {seats: 7}, OR: {seats: 8}, PA: {seats: 19}, RI: {seats: 4}, SC: {seats: 9}, SD: {seats: 3},
  TN: {seats: 11}, TX: {seats: 40}, UT: {seats: 6}, VT: {seats: 3}, VA: {seats: 13}, WA: {seats: 12},
  WV: {seats: 4}, WI: {seats: 10}, WY: {seats: 3},
}
