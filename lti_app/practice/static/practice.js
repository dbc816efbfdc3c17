// The LMS's side of the messages that a tool sends from its frame.

const storageFrame = () => document.querySelector("iframe[name=post_message_forwarding]");

window.storageReady = new Promise((resolve) => {
  window.storageLoaded = resolve;
  addEventListener("DOMContentLoaded", () => storageFrame() || resolve());
});

addEventListener("message", (event) => {
  const frame = document.getElementById("tool");
  if (!frame || event.source !== frame.contentWindow) return;
  let message = event.data;
  if (typeof message === "string") {
    try { message = JSON.parse(message); } catch { return; }
  }
  switch (message?.subject) {
    case "lti.frameResize":
      frame.style.height = `${Number(message.height)}px`;
      break;
    case "lti.scrollToTop":
      scrollTo(0, 0);
      break;
    case "org.imsglobal.lti.close":
      document.getElementById("after-close")?.click();
      break;
    case "lti.capabilities":
      if (storageFrame()) {
        const supported_messages = [
          { subject: "lti.frameResize" },
          { subject: "lti.put_data", frame: "post_message_forwarding" },
          { subject: "lti.get_data", frame: "post_message_forwarding" },
        ];
        const reply = { subject: "lti.capabilities.response", message_id: message.message_id };
        event.source.postMessage({ ...reply, supported_messages }, event.origin);
      }
  }
});
