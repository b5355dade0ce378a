# Campaign issues in English, as a start: copy it, and add the words that your campaign uses.
# Terms are matched as a candidate's aliases are. * stands for any ending, and a term in capitals needs its capitals.
economy: [economy, economic*, inflation, recession, GDP, cost of living, gas prices, grocery prices, interest rates,
  stock market, tariff*, trade war, small business*]
jobs: [jobs, unemploy*, employment, wage, wages, layoffs, labor union*, trade union*, workers]
taxes: [tax, taxes, taxed, taxation, taxpayer*, deficit, national debt, government spending, austerity]
health: [healthcare, health care, health insurance, medicare, medicaid, obamacare, NHS, hospitals, drug prices,
  mental health, opioid*]
pandemic: [covid*, coronavirus, pandemic, lockdown*, vaccin*, mask mandate*, quarantine]
immigration: [immigra*, migrant*, border, borders, asylum, refugee*, deport*, illegal alien*, DACA]
crime: [crime rate*, violent crime*, police, policing, law and order, law enforcement, murder rate*, riot, riots,
  rioters, looting, gangs]
guns: [gun, guns, firearm*, second amendment, 2nd amendment, NRA, mass shooting*, school shooting*, assault weapon*]
abortion: [abortion*, pro life, pro choice, roe v wade, reproductive, planned parenthood]
climate and energy: [climate, global warming, emissions, fossil fuel*, fracking, renewable*, green new deal, net zero,
  clean energy, pollution]
education: [education, schools, teachers, student loan*, student debt, tuition, universities]
housing and welfare: [housing, rents, mortgage*, homeless*, social security, pension, pensions, welfare, poverty,
  food stamps, child care]
race: [racism, racist*, racial, black lives matter, BLM, white supremac*, civil rights]
gender and sexuality: [LGBT*, transgender, trans rights, gay marriage, same sex, women's rights, equal pay, sexism,
  sexist, misogyn*]
foreign policy: [foreign policy, NATO, china, russia, ukraine, israel, gaza, iran, afghanistan, north korea, sanctions,
  troops, military, terroris*]
corruption: [corrupt*, bribe*, scandal*, indict*, impeach*, money laundering, conflict of interest, nepotism]
democracy: [democracy, voter fraud, election fraud, voter suppression, rigged, mail in, voter id, voting rights,
  insurrection*, gerrymander*]
courts: [supreme court, SCOTUS, judges, judiciary, court packing]
