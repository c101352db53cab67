"""Each business enters its own Twilio account in the office. The installation only says where Twilio is."""

from config.settings.environment import web_address

TWILIO_API_URL = web_address("CRENEAU_TWILIO_URL", "https://api.twilio.com") or "https://api.twilio.com"
