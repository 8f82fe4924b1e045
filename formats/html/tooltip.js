// The box that explains a frame, beside the pointer or the keyboard's focus.

const TOOLTIP_GAP = 14;

/**
 * @param {Content} content
 * @param {number} x
 * @param {number} y in the window
 */
function showTooltip(content, x, y) {
	const tooltip = byId("tooltip");
	tooltip.replaceChildren(...content);
	tooltip.hidden = false;
	tooltip.style.left = "0";
	const {width, height} = tooltip.getBoundingClientRect();
	const fitsBelow = y + TOOLTIP_GAP + height < window.innerHeight;
	tooltip.style.left = `${Math.max(0, Math.min(x + TOOLTIP_GAP, window.innerWidth - width - 2 * TOOLTIP_GAP))}px`;
	tooltip.style.top = `${fitsBelow ? y + TOOLTIP_GAP : Math.max(0, y - 2 * TOOLTIP_GAP - height)}px`;
}

function hideTooltip() {
	byId("tooltip").hidden = true;
}
