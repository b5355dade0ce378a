# elecbert backtest benchmarks/backtest.yaml --data DATA_FOLDER
US 2016, tweets:
  posts: corpora/us2016-tweets.csv.gz
  model: vader
  election: us2016
  results: results/us2016.csv
  prior: results/us2012.csv
US 2020, July tweets:
  posts: corpora/us2020-tweets.csv.gz
  model: vader
  election: us2020
  results: results/us2020.csv
  prior: results/us2016.csv
US 2020, counts by state:
  posts: corpora/us2020-state-vader-counts.csv
  election: us2020
  results: results/us2020.csv
  prior: results/us2016.csv
Philippines 2022, tweets:
  posts: corpora/ph2022-tweets.csv.gz
  model: vader
  election: ph2022
  results: results/ph2022.csv
Indonesia 2024, YouTube:
  posts: corpora/id2024-youtube.csv.gz
  model: vader
  election: id2024
  results: results/id2024.csv
