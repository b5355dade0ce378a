"""Apply a model: accelerate launch scripts/predict.py posts.csv --model runs/model --out predictions.csv"""

from elecbert.cli import script

if __name__ == "__main__":
    script("predict")
