// What html_file.py has put into the page.
export const data = JSON.parse(document.getElementById("data").textContent);
