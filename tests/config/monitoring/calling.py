from django.test import RequestFactory

from config.handler import Handler


def get(path, **headers):
    """Through the real handler, which Django's test client replaces with its own."""
    return Handler().get_response(RequestFactory().get(path, headers=headers))
