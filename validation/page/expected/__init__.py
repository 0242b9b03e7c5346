"""What each part of a document must say, going by results.json, the plan and the draws."""
