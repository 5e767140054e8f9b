"""The neural system's parts: candidates, features, targets, the network and its calibration."""
