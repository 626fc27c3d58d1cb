// Sliders over pre-drawn frames, and links that unfold a figure's code.

for (const holder of document.querySelectorAll(".slider-frames")) {
  const figure = holder.previousElementSibling;
  const still = figure.querySelector("img");
  const frames = [...holder.querySelectorAll("img")];

  const live = still.cloneNode();
  const slider = Object.assign(document.createElement("input"), {
    type: "range",
    min: 0,
    max: frames.length - 1,
    value: frames.findIndex((frame) => frame.src === still.src),
  });
  const position = document.createElement("output");
  const control = document.createElement("label");
  control.append(position, slider);
  const panel = Object.assign(document.createElement("div"), { className: "slider" });
  panel.append(live, control);

  const show = () => {
    const frame = frames[slider.value];
    live.src = frame.src;
    position.textContent = frame.alt;
    slider.setAttribute("aria-valuetext", frame.alt);
  };
  slider.setAttribute("aria-label", frames[0].alt.split(" = ")[0]);
  slider.addEventListener("input", show);
  show();
  still.classList.add("slider-static");
  still.after(panel);
  figure.classList.add("has-slider");
}

for (const link of document.querySelectorAll("a.figure-code")) {
  link.addEventListener("click", () => {
    const cell = document.getElementById(link.hash.slice(1)).closest(".cell");
    cell.querySelector("details")?.setAttribute("open", "");
  });
}
