"""Computer-vision papers reproduced, evaluated soundly, and improved on."""
