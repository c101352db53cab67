import os

import requests
import streamlit as st

SERVER = os.environ.get("CRENEAU_URL", "http://127.0.0.1:8000")
API = f"{SERVER}/api/v1/{os.environ.get('CRENEAU_BUSINESS', 'brightside')}/conversations"

if "chat" not in st.session_state:
    started = requests.post(API, json={}, timeout=30)
    if not started.ok:
        st.error(started.json()["detail"])
        st.stop()
    st.session_state.chat = started.json()
chat = st.session_state.chat
url, headers = f"{API}/{chat['id']}/messages", {"Authorization": f"Bearer {chat['token']}"}


def send(**message: str) -> None:
    reply = requests.post(url, json=message, headers=headers, timeout=30)
    if reply.ok:
        chat["options"] = reply.json()["options"]
    else:
        st.error(reply.json()["detail"])


if text := st.chat_input():
    send(text=text)
for message in requests.get(url, headers=headers, timeout=30).json()["results"]:
    st.chat_message("user" if message["from"] == "customer" else "assistant").text(message["text"])
for option in chat.get("options", []):
    st.button(option["label"], key=option["action"], on_click=send, kwargs={"action": option["action"]})
