"""What the account pages share."""

from typing import Any, cast

from django import forms
from django.contrib.auth import password_validation
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponseBase
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from bookings.admin.frame import Access, FormPage, site
from bookings.errors import NotFound


def current_password_field() -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "current-password"})
    return forms.CharField(label=_("Your current password"), strip=False, widget=widget)


def name_field() -> forms.CharField:
    return forms.CharField(label=_("Your name"), max_length=150, widget=forms.TextInput({"autocomplete": "name"}))


class NewPasswordForm(forms.Form):
    """`user` may be unsaved: it is what the password must not resemble."""

    password = forms.CharField(
        label=_("New password"),
        help_text=_("At least 8 characters. A few unrelated words make a good one."),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    again = forms.CharField(
        label=_("The same again"), strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )

    def __init__(self, *, user: User | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.user = user

    def clean_password(self) -> str:
        password: str = self.cleaned_data["password"]
        password_validation.validate_password(password, self.user or User(email=self.cleaned_data.get("email", "")))
        return password

    def clean_again(self) -> None:
        if self.cleaned_data["again"] != self.data.get("password"):
            raise forms.ValidationError(_("The two passwords differ."))


class PersonalPage(FormPage):
    """About the person signed in, whichever business they are in."""

    access = Access.SIGNED_IN

    @property
    def user(self) -> User:
        return cast(User, self.request.user)


class OutsidePage(FormPage):
    """A form for someone who is not signed in. `NotFound` means that its link does not work."""

    access = Access.PUBLIC
    template_name = "office/accounts/outside_form.html"

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        try:
            return super().dispatch(request, *args, **kwargs)
        except NotFound:
            text = _("It may have expired or been used already. Ask for a new one.")
            return self.notice(_("This link does not work"), text, status=404)

    def notice(self, title: object, text: object, *, status: int = 200) -> TemplateResponse:
        context = {**site.each_context(self.request), "title": title, "text": text}
        return TemplateResponse(self.request, "office/accounts/notice.html", context, status=status)
