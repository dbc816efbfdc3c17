// Tells a screen reader what has changed among the data-spoken parts of a live part. The live part
// cannot do so itself, because it is replaced whole and would be read out whole.
customElements.define("spoken-changes", class extends HTMLElement {
  connectedCallback() {
    const part = document.getElementById(this.dataset.of);
    const read = () => [...part.querySelectorAll("[data-spoken]")].map((each) => each.textContent.replace(/\s+/g, " ").trim());
    let before = read();
    new MutationObserver(() => {
      const news = read().filter((text) => !before.includes(text));
      if (news.length) this.textContent = news.join(" ");
      before = read();
    }).observe(part, { childList: true });
  }
});
