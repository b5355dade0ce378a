name: Indonesian presidential election, 2024
date: 2024-02-14
timezone: Asia/Jakarta
country: ID
candidates:
  Prabowo:
    party: Gerindra
    aliases: [prabowo, prabowo subianto, paslon 2, paslon 02]
  Anies:
    aliases: [anies, anis, baswedan, anies baswedan, paslon 1, paslon 01]
  Ganjar:
    party: PDI-P
    aliases: [ganjar, ganjar pranowo, paslon 3, paslon 03]
# From the General Elections Commission (KPU).
results:
  Prabowo: 96214691
  Anies: 40971906
  Ganjar: 27040878
# No prior: of the three, only Prabowo ran in 2019. Joko Widodo, who won, has no one successor, since his party
# nominated Ganjar and his son ran with Prabowo. Anies had not run nationally.
