"""Tells people of incidents: by webhook, in a chat, or as an Event on the job."""
