"""Brain tumour MRI: the SSDHR network and its nine baselines."""
