"""Fine-tune an encoder: accelerate launch scripts/finetune.py --data posts.csv --out runs/model"""

from elecbert.cli import script

if __name__ == "__main__":
    script("train")
