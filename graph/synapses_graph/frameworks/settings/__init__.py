"""Files of settings and translations, and the other files that set or describe a setting."""
