"""Members, invitations, passwords and second factors. Every change is an event in the businesses it concerns."""
