"""Vote share, MAE and RMSE: python scripts/predict_vote_share.py predictions.csv --election us2020"""

from elecbert.cli import script

if __name__ == "__main__":
    script("voteshare")
