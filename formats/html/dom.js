// Making elements. Text from a profile or from the address only ever becomes a text node.

/** @typedef {(Node | string)[]} Content */

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
function byId(id) {
	const found = document.getElementById(id);
	if (!found)
		throw new Error(`the page has no #${id}`);
	return found;
}

/** @param {string} id */
function inputById(id) {
	return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {Content} children
 * @returns {HTMLElement}
 */
function element(tag, className, ...children) {
	const made = document.createElement(tag);
	if (className)
		made.className = className;
	made.append(...children);
	return made;
}

/**
 * @param {string} className
 * @param {string} text
 * @param {() => void} act
 */
function button(className, text, act) {
	const made = element("button", className, text);
	made.addEventListener("click", event => {
		event.preventDefault(); // else a summary around it would open too
		act();
	});
	return made;
}

/**
 * A long C++ name breaks between its scopes, which are paler than its end.
 * @param {string} name
 * @returns {Content}
 */
function spellName(name) {
	const scopes = name.split(/(?<=::)/);
	const end = scopes.pop() || "";
	const className = /^[^<([]*[>)\]]/.test(end) ? "" : "scopes"; // else they are those of an argument
	const outer = element("span", className, ...scopes.flatMap(scope => [scope, element("wbr", "")]));
	return scopes.length ? [outer, end] : [end];
}

/**
 * A function's name, which selects it, and small print.
 * @param {Mention} mention
 * @param {(func: number) => void} select
 * @returns {Content}
 */
function nameAndPlace({func, name, position}, select) {
	const label = func === undefined ? element("span", "name") : button("name", "", () => select(func));
	label.append(...spellName(name));
	return [label, " ", element("span", "place", position)];
}

/**
 * Terms and their descriptions. An empty term continues the one before.
 * @param {(Node | string)[][]} rows
 */
function descriptions(rows) {
	return rows.flatMap(([term, text]) => [...term ? [element("dt", "", term)] : [], element("dd", "", text)]);
}

/**
 * @param {string} colour the name of a custom property
 * @param {number} strength from 0 to 1
 * @param {string} base the name of another
 */
function blend(colour, strength, base) {
	return `color-mix(in srgb, var(--${colour}) ${Math.round(100 * Math.min(strength, 1))}%, var(--${base}))`;
}

/**
 * Runs something that replaces elements, and gives the focus back to the like of the button that had it.
 * @param {HTMLElement} area
 * @param {() => void} replace
 */
function keepingFocus(area, replace) {
	const focused = area.contains(document.activeElement) && document.activeElement;
	replace();
	if (!focused || focused.isConnected)
		return;
	const like = [...area.querySelectorAll("button")].find(each => each.textContent === focused.textContent);
	area.tabIndex = -1;
	(like || area).focus({preventScroll: true});
}
