// @ts-check
"use strict";

const form = /** @type {HTMLFormElement | null} */ (document.querySelector("#filters"));
const findings = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".finding"));
const shown = /** @type {HTMLElement} */ (document.querySelector("#shown"));

/**
 * Shows the findings that pass every filter.
 * @param {HTMLFormElement} filters
 * @returns {void}
 */
function apply(filters) {
  const chosen = new FormData(filters);
  const [severities, server, client] = [chosen.getAll("severity"), chosen.get("server"), String(chosen.get("client"))];
  const words = String(chosen.get("words")).toLowerCase().split(/\s+/);
  let [visible, all] = [0, 0];
  for (const finding of findings) {
    const { severity = "", clients = "", count } = finding.dataset;
    // Drift between two servers of one name bears the bare name, and shows under both.
    const servers = (finding.dataset.others ?? finding.dataset.server ?? "").split("\n");
    const text = (finding.textContent ?? "").toLowerCase();
    finding.hidden = !(
      severities.includes(severity) &&
      (!server || servers.some((name) => server === name || String(server).startsWith(`${name} (`))) &&
      (!client || clients.split(" ").includes(client)) &&
      words.every((word) => text.includes(word))
    );
    all += Number(count);
    visible += finding.hidden ? 0 : Number(count);
  }
  shown.textContent = visible < all ? `Showing ${visible} of ${all}` : "";
}

if (form) {
  form.hidden = false;
  form.addEventListener("input", () => apply(form));
  form.addEventListener("submit", (event) => event.preventDefault());
  // A browser may restore the controls of an earlier visit.
  window.addEventListener("pageshow", () => apply(form));
  for (const link of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("a[data-server]"))) {
    link.addEventListener("click", () => {
      form.reset();
      /** @type {HTMLSelectElement} */ (form.elements.namedItem("server")).value = link.dataset.server ?? "";
      apply(form);
    });
  }
}
