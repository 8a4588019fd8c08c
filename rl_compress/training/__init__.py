"""What every trainer shares: configs, the run folder, checkpoints, logging and the device."""
