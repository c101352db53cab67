"""The two links that create an account: an invitation's, and the operator's first login."""

from functools import cached_property
from typing import Any

from django import forms
from django.contrib.auth import login, logout
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from bookings.accounts import invitations, operator
from bookings.accounts.users import user_with_email
from bookings.admin.frame import site
from bookings.admin.frame.access import BUSINESS_FIELD
from bookings.models.accounts import Invitation

from .forms import NewPasswordForm, OutsidePage, name_field


class NewAccountForm(NewPasswordForm):
    name = name_field()
    field_order = ["name"]


@site.page
class Accept(OutsidePage):
    """Only its button accepts, so a mail scanner that follows the link changes nothing."""

    path = "invitation/<str:token>/"
    name = "invitation"
    submit_label = _("Accept the invitation")

    @cached_property
    def invitation(self) -> Invitation:
        return invitations.find_invitation(self.kwargs["token"])

    @cached_property
    def has_account(self) -> bool:
        return user_with_email(self.invitation.email) is not None

    def get_form(self, form_class: Any = None) -> forms.Form:
        if self.has_account:
            return forms.Form(**self.get_form_kwargs())
        return NewAccountForm(user=User(email=self.invitation.email), **self.get_form_kwargs())

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        facts = {"business": self.invitation.business, "email": self.invitation.email}
        intro = (
            _("This adds it to your account, %(email)s.") if self.has_account else _("You will sign in as %(email)s.")
        )
        return super().get_context_data(title=_("Join %(business)s") % facts, intro=intro % facts, **kwargs)

    def perform(self, form: forms.Form) -> HttpResponse:
        given, business_id = form.cleaned_data, self.invitation.business_id
        account = {} if self.has_account else {"name": given["name"], "password": given["password"]}
        user, is_new = invitations.accept(self.kwargs["token"], **account)
        if is_new:
            login(self.request, user)
        elif self.request.user != user:
            logout(self.request)
        return redirect(f"{reverse('admin:index')}?{BUSINESS_FIELD}={business_id}")


class OperatorForm(NewAccountForm):
    email = forms.EmailField(label=_("Your e-mail address"), widget=forms.EmailInput({"autocomplete": "username"}))
    field_order = ["name", "email"]


@site.page
class Welcome(OutsidePage):
    path = "welcome/<str:token>/"
    name = "welcome"
    title = _("Create your login")
    submit_label = _("Continue")
    form_class = OperatorForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        operator.check_first_login(self.kwargs["token"])
        intro = _("You will be this installation's operator: the one who creates its businesses.")
        return super().get_context_data(intro=intro, **kwargs)

    def perform(self, form: OperatorForm) -> HttpResponse:
        given = {name: form.cleaned_data[name] for name in ("email", "name", "password")}
        login(self.request, operator.create_operator(self.kwargs["token"], **given))
        return redirect("admin:index")
