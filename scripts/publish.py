"""Upload a model to the Hub: python scripts/publish.py runs/model your-name/your-model"""

from elecbert.cli import script

if __name__ == "__main__":
    script("publish")
