const filters = document.getElementById("filters");
if (filters) {
  const findings = [...document.querySelectorAll(".finding")];
  filters.hidden = false;
  filters.addEventListener("input", () => {
    const words = document.getElementById("words").value.toLowerCase().split(/\s+/);
    const kinds = [...filters.querySelectorAll(":checked")].map((box) => box.value);
    for (const finding of findings) {
      const text = finding.textContent.toLowerCase();
      finding.hidden = !kinds.includes(finding.dataset.kind) || !words.every((word) => text.includes(word));
    }
    // This line is printed too, so that a filtered page does not pass for the whole.
    const hidden = findings.filter((finding) => finding.hidden).length;
    document.getElementById("shown").textContent = hidden ? `The filter hides ${hidden} of ${findings.length} findings.` : "";
  });
}
