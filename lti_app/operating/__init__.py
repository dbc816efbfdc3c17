"""What an operator needs: health, metrics, a check-up and backups."""
