// The flame graph. Only the frames that are wide enough to see become elements.

const ROW_PIXELS = 22;
const LEAST_PIXELS = 3;
const LEAST_PIXELS_FOR_A_NAME = 22;
const PIXELS_OF_A_LETTER = 6.8;

/**
 * Drops outer scopes until the name fits, since its end says more than its start.
 * @param {string} name
 * @param {number} pixels
 */
function fitName(name, pixels) {
	const outerScope = /^(?:[^:<>]|<[^<>]*>)+::/;
	while (name.length * PIXELS_OF_A_LETTER > pixels && outerScope.test(name))
		name = name.replace(outerScope, "");
	return name;
}

class FlameGraph {
	/**
	 * @param {Reading} reading
	 * @param {(frame: Frame) => void} zoom
	 */
	constructor(reading, zoom) {
		this.reading = reading;
		this.area = byId("flame");
		this.tooltip = byId("tooltip");
		/** @type {Map<EventTarget | null, Frame>} */
		this.frames = new Map();
		this.area.addEventListener("click", event => {
			const frame = this.frames.get(event.target);
			if (frame)
				zoom(frame);
		});
		this.area.addEventListener("mousemove", event => this.explain(event));
		this.area.addEventListener("mouseleave", () => {
			this.tooltip.hidden = true;
		});
	}

	/**
	 * @param {Frame} top
	 * @param {Set<Func> | null} matches
	 */
	draw(top, matches) {
		const pixels = this.area.clientWidth;
		const boxes = document.createDocumentFragment();
		const hadFocus = this.area.contains(document.activeElement);
		let rows = 0;
		/** @type {(box: HTMLElement, row: number, left: number, width: number) => HTMLElement} */
		const place = (box, row, left, width) => {
			Object.assign(box.style, {top: `${row * ROW_PIXELS}px`, left: `${100 * left}%`, width: `${100 * width}%`});
			rows = Math.max(rows, row + 1);
			return boxes.appendChild(box);
		};
		/** @type {(parent: Frame, row: number, left: number) => void} */
		const placeChildren = (parent, row, left) => {
			let tooNarrow = 0;
			for (const child of [...parent.children.values()].sort((a, b) => b.total[WIDTH] - a.total[WIDTH])) {
				const width = child.total[WIDTH] / top.total[WIDTH];
				if (width * pixels >= LEAST_PIXELS) {
					place(this.boxOf(child, width * pixels, matches), row, left, width);
					placeChildren(child, row + 1, left);
					left += width;
				} else {
					tooNarrow += width;
				}
			}
			// A gap would read as the parent's own share.
			if (tooNarrow * pixels >= LEAST_PIXELS)
				place(element("div", "crowd"), row, left, tooNarrow).title = "Frames too narrow to draw";
		};

		this.frames.clear();
		const path = pathTo(top).map((frame, row) => place(this.boxOf(frame, pixels, matches), row, 0, 1));
		path.slice(0, -1).forEach(box => box.classList.add("ancestor"));
		placeChildren(top, path.length, 0);
		this.area.replaceChildren(boxes);
		this.area.style.height = `${rows * ROW_PIXELS}px`;
		this.area.classList.toggle("searching", Boolean(matches));
		this.tooltip.hidden = true;
		if (hadFocus)
			path[path.length - 1].focus({preventScroll: true});
	}

	/**
	 * @param {Frame} frame
	 * @param {number} pixels
	 * @param {Set<Func> | null} matches
	 */
	boxOf(frame, pixels, matches) {
		const hasRoomForName = pixels >= LEAST_PIXELS_FOR_A_NAME;
		const box = element("button", "frame", hasRoomForName ? fitName(frame.func.name, pixels) : "");
		box.classList.toggle("match", Boolean(matches && matches.has(frame.func)));
		box.classList.toggle("library", frame.func.isLibrary);
		box.classList.toggle("folded", frame.func === FOLDED);
		box.setAttribute("aria-label", frame.func.name);
		box.tabIndex = hasRoomForName ? 0 : -1;
		box.style.background = frame.total[WIDTH] ? this.reading.colour(frame.total) : "var(--neutral)";
		this.frames.set(box, frame);
		return box;
	}

	/** @param {MouseEvent} event */
	explain(event) {
		const frame = this.frames.get(event.target);
		this.tooltip.hidden = !frame;
		if (!frame)
			return;
		const heading = [element("b", "name", frame.func.fullName), element("span", "place", frame.func.file)];
		const lines = this.reading.describe(frame.total).map(line => element("div", "", line));
		this.tooltip.replaceChildren(...heading, ...lines);
		const gap = 14;
		this.tooltip.style.left = "0";
		const {width, height} = this.tooltip.getBoundingClientRect();
		const fitsBelow = event.clientY + gap + height < window.innerHeight;
		const left = Math.min(event.clientX + gap, window.innerWidth - width - 2 * gap);
		this.tooltip.style.left = `${Math.max(0, left)}px`;
		this.tooltip.style.top = `${fitsBelow ? event.clientY + gap : event.clientY - gap - height}px`;
	}
}
